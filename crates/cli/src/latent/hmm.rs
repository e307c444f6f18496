//! `rankwise hmm`.

#[derive(clap::Args)]
pub struct Hmm {}

impl Hmm {
    pub fn run(self) -> anyhow::Result<()> {
        anyhow::bail!("this command is not built yet")
    }
}

/// `None` if the parts are of another family's model.
pub fn load(
    _parts: &rankwise_core::Parts,
) -> anyhow::Result<Option<Box<dyn crate::factor::Saved>>> {
    Ok(None)
}
