import Keys
import Model
import Octets
import Platform

extension Compression {
    /// Larger than any mail that a server takes, and a bound on what a small hostile file can grow to.
    private static let maximumSize = 1 << 30
    /// bzip2, the slowest, needs about a minute for that much.
    private static let seconds = 120

    /// The mail in a compressed file, by way of the format's own program and a spool.
    func unpack(_ file: File) throws -> Blob {
        guard Subprocess.locate(rawValue) != nil else {
            throw failure(file, "that program is missing", hint: "install \(rawValue)")
        }
        let (child, output) = try start(on: file)
        defer { child.end() }
        let spool = Spool()
        while let chunk = try output.next() {
            try spool.write(chunk)
            guard spool.blob.count <= Self.maximumSize else {
                throw failure(file, "it is past the limit of 1 GiB unpacked", hint: "move it out of the maildir")
            }
        }
        guard try child.wait() == 0 else {
            throw failure(file, "\(rawValue) cannot unpack it", hint: "have Dovecot store it uncompressed, or as gz")
        }
        return spool.blob
    }

    private func start(on file: File) throws -> (child: Subprocess, output: File) {
        let pipe = try File.pipe()
        let descriptors = try Subprocess.silence().merging([0: file, 1: pipe.writing]) { $1 }
        let command = try Confinement.converter(seconds: Self.seconds).command([rawValue, "-dc"])
        return (try Subprocess(command, environment: Confinement.environment, descriptors: descriptors), pipe.reading)
    }

    private func failure(_ file: File, _ reason: String, hint: String) -> Failure {
        Failure(.badInput, "\(file.name) is compressed with \(rawValue), and \(reason)", hint: hint)
    }
}
