import Model
import Octets
import Platform

/// The settings file, which mayfly-config(5) describes.
public struct Settings: Sendable {
    public enum Name: String, CaseIterable, Sendable {
        case maildir, sent, transport, notify, tickets, pager, editor, opener, confine, index, signature
        case sentBurn = "sent-burn"
        case allowClear = "allow-clear"
        case allowSwap = "allow-swap"
        case outerHeaders = "outer-headers"
        case outerSubject = "outer-subject"
        case confirmBurn = "confirm-burn"
        case unlockFor = "unlock-for"
        case confineWritable = "confine-writable"
        case pgpKey = "pgp-key"
        case addressCommand = "address-command"
        case idle
    }

    public private(set) var maildir: String?
    /// `sent` is nil for the Sent folder of the maildir.
    public private(set) var sent: String?
    public private(set) var keepsSent = true
    public private(set) var signature: String?
    public private(set) var transport: String?
    public private(set) var accounts: [ProviderAccount] = []
    public private(set) var notify: String?
    public private(set) var usesTickets = true
    public private(set) var usesIndex = true
    public private(set) var pager: String?
    public private(set) var editor: String?
    public private(set) var opener: String = "xdg-open"
    public private(set) var confinesReaders = true
    public private(set) var writableForReaders: [String] = []
    public private(set) var keepsSentBurnLetters = false
    public private(set) var confirmsBurn = true
    public private(set) var allowsSwap = false
    public private(set) var unlockSeconds: Int = 8 * 3600
    public private(set) var idleSeconds: Int = 600
    /// The fingerprint of the key in the user's own GnuPG keyring that signs their OpenPGP mail.
    public private(set) var pgpKey: String?
    public private(set) var addressCommand: String?
    /// The query of each "search.NAME" line, in the file's order.
    public private(set) var savedSearches: [SavedSearch] = []
    /// The keys of each "key.ACTION" line, by the action.
    public private(set) var keyBindings: [String: [String]] = [:]
    /// Lines that can have no effect, each as a message.
    public private(set) var warnings: [String] = []

    private var allowedInClear = ClearList()
    private var headers = ["date"]
    private var showsSubject = false

    /// The defaults.
    public init() {}

    /// The defaults, if there is no such file.
    public init(path: String) throws {
        accounts = try AccountFile.all(in: Files.parent(of: path), warnings: &warnings)
        guard try Files.isPresent(path) else { return }
        let lines = try KeyFile.settings(in: try Files.read(path), path: path) {
            Self.spelled($0) == Name.confineWritable.rawValue
        }
        for (key, value) in lines {
            let spelled = Self.spelled(key)
            if spelled.hasPrefix("search.") {
                savedSearches.append(SavedSearch(name: String(key.dropFirst("search.".count)), query: value))
                continue
            }
            if spelled.hasPrefix("key.") {
                keyBindings[String(spelled.dropFirst("key.".count))] = Value(value, of: spelled, in: path).word.split(
                    separator: " "
                ).map(String.init)
                continue
            }
            guard let name = Name(rawValue: spelled) else {
                warnings.append(Self.warning(ofUnknown: key, among: Name.allCases.map(\.rawValue), in: path))
                continue
            }
            try set(name, to: Value(value, of: name.rawValue, in: path))
        }
        warnings += allowedInClear.deadPatterns.map {
            "\(path): '\($0)' in allow-clear matches nothing; write name@example.org, @example.org or *, in ASCII"
        }
    }

    /// Adds a line to the file, which overrules any earlier one of that name.
    public static func append(_ name: Name, _ value: String, to path: String) throws {
        let saved = try Files.isPresent(path) ? Bytes(try Files.read(path)[...].asSavedText) : []
        let gap = saved.isEmpty || saved.last == ASCII.lineFeed ? "" : "\n"
        try Files.makeFolder(Files.parent(of: path))
        try Files.write(saved + "\(gap)\(name.rawValue) = \(value)\n".utf8, to: Files.resolved(path), replacing: true)
    }

    static func warning(ofUnknown key: String, among names: [String], in path: String) -> String {
        "\(path): '\(key)' is not a setting\(spelled(key).closest(among: names).map { "; did you mean '\($0)'?" } ?? "")"
    }

    static func spelled(_ key: String) -> String { String(key.lowercased().map { $0 == "_" ? "-" : $0 }) }

    /// The patterns, in lower case, of the header fields that stay readable on archived mail.
    public var outerHeaders: [String] { headers + (showsSubject ? ["subject"] : []) }

    /// Whether `allow-clear` lists this very address or local name.
    public func namesInClear(_ address: String) -> Bool { allowedInClear.names(address) }

    public func allowsInClear(_ address: String) -> Bool { allowedInClear.covers(address) }

    private mutating func set(_ name: Name, to value: Value) throws {
        switch name {
        case .maildir: maildir = value.path
        case .sent:
            keepsSent = value.path != nil && (try? value.flag()) != false
            sent = (try? value.flag()) == nil ? value.path : nil
        case .signature: signature = value.path
        case .transport: transport = value.command
        case .notify: notify = value.command
        case .pager: pager = value.command
        case .editor: editor = value.command
        case .opener: opener = value.command ?? opener
        case .confine: confinesReaders = try value.flag()
        case .confineWritable: writableForReaders += value.paths
        case .allowSwap: allowsSwap = try value.flag()
        case .index: usesIndex = try value.flag()
        case .tickets: usesTickets = try value.flag()
        case .sentBurn: keepsSentBurnLetters = try value.flag()
        case .confirmBurn: confirmsBurn = try value.flag()
        case .outerSubject: showsSubject = try value.flag()
        case .allowClear: allowedInClear.patterns = value.list
        case .outerHeaders: headers = value.list.map { $0.hasSuffix(":") ? String($0.dropLast()) : $0 }
        case .unlockFor: unlockSeconds = try value.span()
        case .pgpKey: pgpKey = try value.fingerprint()
        case .addressCommand: addressCommand = value.command
        case .idle: idleSeconds = try value.span()
        }
    }
}
