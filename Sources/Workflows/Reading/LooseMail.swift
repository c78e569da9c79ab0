import Mail
import Maildir
import Model
import Platform

/// Mail that a reader has saved inside a maildir but in no folder of it, as an mbox or as a single file.
enum LooseMail {
    /// Moves each such message into a folder named for its file.
    static func gather(in maildir: Maildir, below path: String? = nil) throws {
        let path = path ?? maildir.path
        for name in try Files.list(path) where !["cur", "new", "tmp", ".notmuch"].contains(name) {
            let (file, kind) = ("\(path)/\(name)", FileInfo("\(path)/\(name)", followingLinks: false)?.kind)
            if kind == .folder { try gather(in: maildir, below: file) }
            guard kind == .regular else { continue }
            let bytes = try Files.read(file, limit: .max)
            guard HeaderBlock(Bytes(bytes.prefix(MailLimit.headerSize))).looksLikeMail else { continue }
            // Set aside, since its folder may need its name, and removed only once every message is out of it.
            let aside = "\(maildir.path)/tmp/\(try Bytes.random(8).hex).mbox"
            try Files.move(file, to: aside)
            for message in messages(in: bytes[...]) {
                let delivery = try Delivery(to: maildir.folder(String(name.drop { $0 == "." })))
                try delivery.write(message)
                try delivery.finishWriting()
                try delivery.publish()
            }
            try Files.remove(aside)
        }
    }

    private static func messages(in file: Chunk) -> [Chunk] {
        guard file.starts(with: "From ".utf8) else { return [file] }
        let starts = Array(sequence(first: file.startIndex) { file.find("\n\nFrom ".bytes, from: $0).map { $0 + 2 } })
        return zip(starts, starts.dropFirst() + [file.endIndex]).map { file[file.line(at: $0).endIndex..<$1] }
    }
}
