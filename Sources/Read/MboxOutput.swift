import Mail
import Mailstore
import Model
import Octets
import Platform

extension Reading {
    /// Writes the decrypted mail as one message of an mbox. `git am` does not take the ">" off a quoted "From " line, so
    /// only a line with a time of day in it is quoted: git and mutt take no other for a separator.
    public func writeAsMbox(to output: any ByteSink) throws {
        try output.write("From mayfly \(Clock.format(mail.header.date ?? 0, "%a %b %e %H:%M:%S %Y", utc: true))\n")
        if mail.primary?.isRaw == true { try output.write("Subject: \n\n") }
        let pieces = try exactBytes(raw: false).inWholeLines()
        var isFirst = true
        var last = ASCII.lineFeed
        while let piece = try pieces.next() {
            var quoted = Bytes()
            for line in piece.lines {
                defer { isFirst = false }
                let isSeparator = line.starts(with: "From ".utf8) && line.count { $0 == UInt8(ascii: ":") } >= 2
                if !(isSeparator && isFirst) { quoted += (isSeparator ? ">".bytes : []) + line }
            }
            try output.write(quoted)
            last = quoted.last ?? last
        }
        try output.write(last == ASCII.lineFeed ? "\n" : "\n\n")
    }
}

extension OpenedMail {
    /// Patches may arrive in any order, but `git send-email` dates each a second after the last, and numbers them.
    public var placeInSeries: (date: Seconds, subject: String) { (header.date ?? 0, header.shown("subject") ?? "") }
}
