//! The peers' builds, times and results, in files named after all that they depend on.

use std::fs;
use std::hash::{BuildHasher, Hash};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub struct Cache(PathBuf);

impl Cache {
    pub fn open(directory: &Path) -> Cache {
        fs::create_dir_all(directory).expect("a directory for the cache");
        Cache(directory.into())
    }

    pub fn path(&self, name: &str, key: impl Hash, extension: &str) -> PathBuf {
        let hash = rustc_hash::FxBuildHasher.hash_one(key);
        self.0.join(format!("{name}-{hash:016x}.{extension}"))
    }

    /// Writes a whole file or none, so that an interrupted run spoils nothing.
    pub fn write(&self, path: &Path, bytes: &[u8]) {
        let mut file = tempfile::NamedTempFile::new_in(&self.0).expect("a file in the cache");
        file.write_all(bytes).expect("room in the cache");
        file.persist(path).expect("a file in the cache");
    }

    pub fn store<T: Serialize>(&self, path: &Path, value: T) -> T {
        self.write(path, &serde_json::to_vec(&value).unwrap());
        value
    }

    pub fn load<T: DeserializeOwned>(&self, path: &Path) -> Option<T> {
        serde_json::from_slice(&fs::read(path).ok()?).ok()
    }
}
