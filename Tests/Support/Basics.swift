@_exported import Foundation
@_exported import Octets
@_exported import Platform
@_exported import Testing

public let repository: String = Files.parent(of: Files.parent(of: Files.parent(of: #filePath)))

/// Public test material that is not part of the project. Tests that need it are skipped without it.
public let corpus: String? = Environment["MAYFLY_CORPUS"]
public let needsCorpus: ConditionTrait = .enabled(if: corpus != nil, "MAYFLY_CORPUS is not set")

/// Set MAYFLY_TEST_LONG for the long form of the seeded tests, and MAYFLY_TEST_SEED for other cases.
public let isLongRun: Bool = Environment["MAYFLY_TEST_LONG"] != nil
public let slow: ConditionTrait = .enabled(if: isLongRun, "it is slow, and MAYFLY_TEST_LONG is not set")

/// SplitMix64: the same numbers on every run.
public struct Seeded: RandomNumberGenerator {
    private var state: UInt64

    public init(_ seed: Int) {
        state = UInt64(seed) &+ (Environment["MAYFLY_TEST_SEED"].flatMap { UInt64($0) } ?? 0) << 32
    }

    public mutating func next() -> UInt64 {
        state &+= 0x9E37_79B9_7F4A_7C15
        var value = (state ^ state >> 30) &* 0xBF58_476D_1CE4_E5B9
        value = (value ^ value >> 27) &* 0x94D0_49BB_1331_11EB
        return value ^ value >> 31
    }

    public mutating func below(_ limit: Int) -> Int { Int.random(in: 0..<limit, using: &self) }
    public mutating func bytes(_ count: Int) -> Bytes { (0..<count).map { _ in UInt8(truncatingIfNeeded: next()) } }
}

/// Parsed JSON, for tests to pick at.
@dynamicMemberLookup
public struct Parsed {
    public let value: Any?

    public init(_ bytes: Bytes) throws { value = try JSONSerialization.jsonObject(with: Data(bytes)) }
    public init(file: String) throws { try self.init(try contents(file)) }
    private init(value: Any?) { self.value = value }

    public subscript(dynamicMember key: String) -> Parsed { self[key] }
    public subscript(key: String) -> Parsed { Parsed(value: (value as? [String: Any])?[key]) }
    public var items: [Parsed] { (value as? [Any] ?? []).map(Parsed.init(value:)) }
    public var keys: [String] { (value as? [String: Any] ?? [:]).keys.sorted() }
    public var string: String? { value as? String }
    public var strings: [String] { items.compactMap(\.string) }
    public var int: Int? { value as? Int }
    public var bool: Bool? { value as? Bool }

    /// A missing key is a failure, or an empty value would pass for it.
    public var hex: Bytes {
        let bytes = string.flatMap { Bytes(hex: $0) }
        if bytes == nil { Issue.record("a hexadecimal value is missing") }
        return bytes ?? []
    }
}

public func contents(_ path: String) throws -> Bytes { try Files.read(path, limit: .max) }

/// Writes a file, with its folders, and returns its path.
@discardableResult
public func put(_ bytes: Bytes, at path: String) throws -> String {
    try FileManager.default.createDirectory(atPath: Files.parent(of: path), withIntermediateDirectories: true)
    try Files.remove(path)
    try File(creating: path).write(bytes)
    return path
}

@discardableResult
public func put(_ text: String, at path: String) throws -> String { try put(text.bytes, at: path) }

/// Every regular file at or below a folder.
public func files(under path: String) -> [String] {
    switch FileInfo(path, followingLinks: false)?.kind {
    case .regular: [path]
    case .folder: ((try? Files.list(path)) ?? []).sorted().flatMap { files(under: "\(path)/\($0)") }
    default: []
    }
}

public func files(under path: String, holding needle: String) -> [String] {
    files(under: path).filter { (try? contents($0))?[...].find(needle.bytes) != nil }
}

/// Waits for something that another process does. The limit only ends a test that has failed.
public func eventually(_ condition: () throws -> Bool) rethrows -> Bool {
    for _ in 0..<1500 {
        if try condition() { return true }
        Clock.sleep(milliseconds: 20)
    }
    return false
}

extension Secret {
    public var exposed: Bytes { reveal(0..<count) }
}

/// A folder on a disk and one on tmpfs, both removed afterwards.
public final class Scratch {
    public let disk: String
    public let memory: String

    public init() throws {
        signal(SIGPIPE, SIG_IGN)
        let name = "mft" + (try Bytes.random(4).hex)
        (disk, memory) = ("/var/tmp/\(name)", "/dev/shm/\(name)")
        for path in [disk, memory] { try Files.makeFolder(path) }
    }

    deinit { for path in [disk, memory] { try? FileManager.default.removeItem(atPath: path) } }
}
