// Reading what GPGME's calls return.
internal import CGPGME
import Octets
import WorkerProtocol

func check(_ error: gpgme_error_t) throws {
    guard error != 0 else { return }
    let code = gpgme_err_code(error)
    throw Refusal(reason(for: code), code: UInt16(truncatingIfNeeded: code.rawValue))
}

private func reason(for code: gpgme_err_code_t) -> Refusal.Reason {
    switch code {
    case GPG_ERR_INV_ENGINE: .gpgDoesNotRun
    case GPG_ERR_NO_AGENT: .noAgent
    case GPG_ERR_ENOSPC, GPG_ERR_EDQUOT: .noSpace
    case GPG_ERR_TIME_CONFLICT: .wrongClock
    case GPG_ERR_UNUSABLE_PUBKEY, GPG_ERR_UNUSABLE_SECKEY: .unusableKey
    default: .other
    }
}

func require<Value>(_ value: Value?) throws -> Value {
    guard let value else { throw Refusal(.other) }
    return value
}

/// A C string's bytes, or none.
func bytes(_ string: UnsafePointer<CChar>?) -> Bytes {
    guard let string else { return [] }
    return Bytes(UnsafeRawBufferPointer(start: string, count: strlen(string)))
}

/// The nodes of one of GPGME's linked lists.
func linked<Node>(_ first: UnsafeMutablePointer<Node>?, next: (Node) -> UnsafeMutablePointer<Node>?) -> [Node] {
    var nodes: [Node] = []
    var cursor = first
    while let node = cursor?.pointee {
        nodes.append(node)
        cursor = next(node)
    }
    return nodes
}
