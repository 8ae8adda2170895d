//! The methods of the standard library's types that projects embed most.

/// Each type, as it is written, with the names of its methods.
const TYPES: &[(&str, &str)] = &[
    ("error", "Error"),
    ("fmt.Stringer", "String"),
    ("io.Reader", "Read"),
    ("io.Writer", "Write"),
    ("io.Closer", "Close"),
    ("io.Seeker", "Seek"),
    ("io.ReaderAt", "ReadAt"),
    ("io.WriterAt", "WriteAt"),
    ("io.ReaderFrom", "ReadFrom"),
    ("io.WriterTo", "WriteTo"),
    ("io.ByteReader", "ReadByte"),
    ("io.ByteWriter", "WriteByte"),
    ("io.RuneReader", "ReadRune"),
    ("io.StringWriter", "WriteString"),
    ("io.ReadWriter", "Read Write"),
    ("io.ReadCloser", "Read Close"),
    ("io.WriteCloser", "Write Close"),
    ("io.ReadSeeker", "Read Seek"),
    ("io.WriteSeeker", "Write Seek"),
    ("io.ReadWriteCloser", "Read Write Close"),
    ("io.ReadSeekCloser", "Read Seek Close"),
    ("io.ReadWriteSeeker", "Read Write Seek"),
    ("fs.FS", "Open"),
    ("fs.File", "Stat Read Close"),
    ("fs.FileInfo", "Name Size Mode ModTime IsDir Sys"),
    ("os.FileInfo", "Name Size Mode ModTime IsDir Sys"),
    (
        "bytes.Buffer",
        "Bytes String Len Cap Reset Truncate Grow Next Read ReadByte ReadBytes ReadFrom ReadRune \
        ReadString UnreadByte UnreadRune Write WriteByte WriteRune WriteString WriteTo",
    ),
    ("sort.Interface", "Len Less Swap"),
    ("sync.Locker", "Lock Unlock"),
    ("sync.Mutex", "Lock Unlock TryLock"),
    ("sync.RWMutex", "Lock Unlock TryLock RLock RUnlock TryRLock RLocker"),
    ("sync.WaitGroup", "Add Done Wait"),
    ("context.Context", "Deadline Done Err Value"),
    ("net.Addr", "Network String"),
    ("net.Listener", "Accept Close Addr"),
    ("net.Conn", "Read Write Close LocalAddr RemoteAddr SetDeadline SetReadDeadline SetWriteDeadline"),
    ("http.Handler", "ServeHTTP"),
    ("http.RoundTripper", "RoundTrip"),
    ("http.ResponseWriter", "Header Write WriteHeader"),
    ("http.Flusher", "Flush"),
    ("http.Hijacker", "Hijack"),
    ("json.Marshaler", "MarshalJSON"),
    ("json.Unmarshaler", "UnmarshalJSON"),
    ("encoding.TextMarshaler", "MarshalText"),
    ("encoding.TextUnmarshaler", "UnmarshalText"),
    ("flag.Value", "String Set"),
];

/// The parameters and results of the methods whose names projects also give to other things.
const SIGNATURES: [(&str, &[&str]); 6] = [
    ("Read", &["p0 []uint8", "r0 int", "r1 error"]),
    ("Write", &["p0 []uint8", "r0 int", "r1 error"]),
    ("Close", &["r0 error"]),
    ("Error", &["r0 string"]),
    ("String", &["r0 string"]),
    ("Len", &["r0 int"]),
];

pub fn methods(written_type: &str) -> Option<impl Iterator<Item = &'static str> + use<>> {
    TYPES.iter().find(|(name, _)| *name == written_type).map(|(_, methods)| methods.split(' '))
}

pub fn has_method(name: &str) -> bool {
    TYPES.iter().any(|(_, methods)| methods.split(' ').any(|method| method == name))
}

/// As [`crate::extract::Slot::Signature`] names its fields.
pub fn signature(method: &str) -> Option<&'static [&'static str]> {
    SIGNATURES.iter().find(|(name, _)| *name == method).map(|&(_, signature)| signature)
}
