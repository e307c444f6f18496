use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

trait Store: Read + Seek + Send {}

impl<T: Read + Seek + Send> Store for T {}

/// A file, or bytes, that several readers go through, each at a place of its own.
#[derive(Clone)]
pub(crate) struct Shared {
    store: Arc<Mutex<dyn Store>>,
    place: u64,
}

impl Shared {
    pub fn new(store: impl Read + Seek + Send + 'static) -> Self {
        Self { store: Arc::new(Mutex::new(store)), place: 0 }
    }

    fn at_place<T>(&mut self, act: impl FnOnce(&mut dyn Store) -> io::Result<T>) -> io::Result<T> {
        let mut store = self.store.lock().unwrap_or_else(PoisonError::into_inner);
        store.seek(SeekFrom::Start(self.place))?;
        let result = act(&mut *store)?;
        self.place = store.stream_position()?;
        Ok(result)
    }
}

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.at_place(|store| store.read(buffer))
    }
}

impl Seek for Shared {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.at_place(|store| store.seek(to))
    }
}
