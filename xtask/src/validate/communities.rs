pub fn run(
    _data: &super::Data,
    _program: &std::path::Path,
    _checks: &mut super::Checks,
) -> anyhow::Result<()> {
    Ok(())
}
