/// Bob, who reads; Alice and Mallory, who use mayfly; and Carol, who uses GnuPG. All are Bob's contacts.
public struct Circle {
    public let alice: User
    public let bob: User
    public let carol: User
    public let mallory: User

    public init() throws {
        (alice, bob) = try User.pair(ticketed: true)
        mallory = try User("Mallory")
        try bob.meet(mallory)
        carol = try User("Carol", .none)
        try carol.makeGPGKey()
        try carol.gpg("--import", input: try bob.run("key", "export").bytes)
        try bob.run("contact", "import", input: try carol.gpgKey())
    }

    /// A mail from Carol with this text, signed inline.
    public func clearSigned(_ text: Bytes, fields: String = "") throws -> Bytes {
        "From: \(carol.address)\nSubject: Plans\n\(fields)\n".bytes + (try carol.gpg("--clearsign", input: text).bytes)
    }

    /// A multipart/signed from Carol, with the boundary "s".
    public func signed(_ entity: String) throws -> Bytes {
        let signature = try carol.gpg("--armor", "--detach-sign", input: entity.bytes.replacing("\n", "\r\n")).text
        let parts = [entity, "Content-Type: application/pgp-signature\n\n\(signature)"]
        return multipart(parts, type: "signed", from: carol.address, boundary: "s")
    }

    /// An ordinary mail from Alice with a letter pasted into it.
    public func pasted(_ text: String, fields: String = "", options: String...) throws -> Bytes {
        let block = try alice.run(["seal", "--armor", "--to", "bob"] + options, input: text.bytes).bytes
        return "From: \(alice.address)\nTo: \(bob.address)\n\(fields)\n".bytes + block
    }
}
