use rand_chacha::rand_core::SeedableRng;

/// The random generator used throughout. Its output is the same on every platform.
pub type Stream = rand_chacha::ChaCha8Rng;

/// The independent stream number `index` of `seed`.
///
/// Give each fixed block of work its own index, and results do not depend on the thread count.
pub fn stream(seed: u64, index: u64) -> Stream {
    let mut stream = Stream::seed_from_u64(seed);
    stream.set_stream(index);
    stream
}
