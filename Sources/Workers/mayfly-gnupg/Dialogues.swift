internal import CGPGME
import Octets
import Platform

/// Our side of `gpg --edit-key`. It goes by each prompt's keyword, and gives up on one that it does not know.
final class RevocationDialogue {
    private var commands: ArraySlice<String> = ["revkey", "save"]
    /// The reason's number in gpg's menu.
    private let reason: String

    /// - Parameter subkey: nil for the whole key.
    init(subkey: String?, isSuperseded: Bool) {
        if let subkey { commands = ["key \(subkey)"] + commands }
        reason = isSuperseded ? "2" : "0"
    }

    /// Its handle is the dialogue.
    static var callback: gpgme_interact_cb_t {
        { handle, _, prompt, descriptor in
            // A status line, which wants no answer.
            guard descriptor >= 0 else { return 0 }
            guard let handle else { return gpgme_error(GPG_ERR_BUG) }
            let dialogue = Unmanaged<RevocationDialogue>.fromOpaque(handle).takeUnretainedValue()
            guard let answer = dialogue.answer(to: bytes(prompt).text) else { return gpgme_error(GPG_ERR_UNEXPECTED) }
            return writeLine(answer.bytes, to: descriptor)
        }
    }

    private func answer(to prompt: String) -> String? {
        switch prompt {
        case "keyedit.prompt": commands.popFirst()
        case "keyedit.revoke.subkey.okay", "ask_revocation_reason.okay": "y"
        case "ask_revocation_reason.code": reason
        case "ask_revocation_reason.text": ""
        default: nil
        }
    }
}

/// Our side of `gpg --passwd`: the old passphrase, then an empty new one.
final class PassphraseDialogue {
    private var next: any SecretPiece

    init(old: Secret) { next = old }

    /// Its handle is the dialogue.
    static var callback: gpgme_passphrase_cb_t {
        { handle, _, _, _, descriptor in
            guard let handle else { return gpgme_error(GPG_ERR_BUG) }
            let dialogue = Unmanaged<PassphraseDialogue>.fromOpaque(handle).takeUnretainedValue()
            defer { dialogue.next = Bytes() }
            return writeLine(dialogue.next, to: descriptor)
        }
    }
}

private func writeLine(_ text: any SecretPiece, to descriptor: Int32) -> gpgme_error_t {
    let wroteText = text.withRawBytes { $0.isEmpty || gpgme_io_writen(descriptor, $0.baseAddress, $0.count) == 0 }
    guard wroteText, gpgme_io_writen(descriptor, "\n", 1) == 0 else { return gpgme_error(GPG_ERR_CANCELED) }
    return 0
}
