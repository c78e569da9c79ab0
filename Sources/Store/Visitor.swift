internal import CSQLite

/// The SQL function `visit`, which hands its arguments to Swift. For very many rows that is much quicker than stepping
/// from one to the next.
public final class Visitor {
    /// The arguments are good only during the call.
    public struct Arguments {
        fileprivate let values: UnsafeMutablePointer<OpaquePointer?>

        public func integer(_ place: Int) -> Int { Int(sqlite3_value_int64(values[place])) }

        public func buffer(_ place: Int) -> UnsafeRawBufferPointer {
            let start = sqlite3_value_blob(values[place])
            let count = start == nil ? 0 : sqlite3_value_bytes(values[place])
            return UnsafeRawBufferPointer(start: start, count: Int(count))
        }
    }

    var body: ((Arguments) -> Void)?

    /// It must outlive the connection. Returns SQLite's result.
    func install(in connection: OpaquePointer?) -> Int32 {
        let call: @convention(c) (OpaquePointer?, Int32, UnsafeMutablePointer<OpaquePointer?>?) -> Void = {
            guard let values = $2 else { return }
            Unmanaged<Visitor>.fromOpaque(sqlite3_user_data($0)).takeUnretainedValue().body?(Arguments(values: values))
        }
        let context = Unmanaged.passUnretained(self).toOpaque()
        return sqlite3_create_function(
            connection, "visit", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, context, call, nil, nil)
    }
}
