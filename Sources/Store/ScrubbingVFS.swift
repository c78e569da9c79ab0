internal import CSQLite

/// SQLite's own file layer, except that the unused middle of each b-tree page is written as zeros.
///
/// `secure_delete` clears a record where it lies, but not the copies that stay behind in that gap when SQLite moves
/// records between pages. Those would outlive the burning of a letter.
enum ScrubbingVFS {
    /// Registered on first use. If that fails, opening a database under the name fails too.
    static let name: String = {
        let name = "mayfly"
        guard let system = sqlite3_vfs_find(nil) else { return name }
        let copy = UnsafeMutablePointer<sqlite3_vfs>.allocate(capacity: 1)
        copy.initialize(to: system.pointee)
        copy.pointee.zName = UnsafeRawPointer(("mayfly" as StaticString).utf8Start).assumingMemoryBound(to: CChar.self)
        copy.pointee.xOpen = { _, path, file, flags, outFlags in
            guard let system = sqlite3_vfs_find(nil) else { return SQLITE_ERROR }
            let result = system.pointee.xOpen(system, path, file, flags, outFlags)
            guard result == SQLITE_OK, flags & SQLITE_OPEN_MAIN_DB != 0, let file else { return result }
            ScrubbingVFS.intercept(file)
            return SQLITE_OK
        }
        sqlite3_vfs_register(copy, 0)
        return name
    }()

    /// A file's methods with two replaced, and the originals behind them.
    private struct Methods {
        var replaced: sqlite3_io_methods
        let original: UnsafePointer<sqlite3_io_methods>

        static func of(_ file: UnsafeMutablePointer<sqlite3_file>) -> UnsafePointer<Methods> {
            UnsafeRawPointer(file.pointee.pMethods).assumingMemoryBound(to: Methods.self)
        }
    }

    private static func intercept(_ file: UnsafeMutablePointer<sqlite3_file>) {
        let methods = UnsafeMutablePointer<Methods>.allocate(capacity: 1)
        methods.initialize(to: Methods(replaced: file.pointee.pMethods.pointee, original: file.pointee.pMethods))
        methods.pointee.replaced.xWrite = { file, bytes, count, offset in
            guard let file else { return SQLITE_MISUSE }
            var page = [UInt8](UnsafeRawBufferPointer(start: bytes, count: Int(count)))
            // The first page holds only the schema.
            if offset > 0 { ScrubbingVFS.scrub(&page) }
            return Methods.of(file).pointee.original.pointee.xWrite(file, page, count, offset)
        }
        methods.pointee.replaced.xClose = { file in
            guard let file else { return SQLITE_MISUSE }
            let methods = Methods.of(file)
            defer { methods.deallocate() }
            file.pointee.pMethods = methods.pointee.original
            return methods.pointee.original.pointee.xClose(file)
        }
        file.pointee.pMethods = UnsafeRawPointer(methods).assumingMemoryBound(to: sqlite3_io_methods.self)
    }

    /// See "B-tree Pages" in SQLite's file format. With auto-vacuum off, every other kind of page starts with a page
    /// number, whose first byte is below 2 in a file of less than 128 GiB.
    static func scrub(_ page: inout [UInt8]) {
        guard page.count >= 512, let headerSize = headerSizes[page[0]] else { return }
        let cellCount = Int(page[3]) << 8 | Int(page[4])
        let gapStart = headerSize + 2 * cellCount
        let contentStart = Int(page[5]) << 8 | Int(page[6])
        let gapEnd = contentStart == 0 ? 65_536 : contentStart
        guard gapStart < gapEnd, gapEnd <= page.count else { return }
        page.replaceSubrange(gapStart..<gapEnd, with: repeatElement(0, count: gapEnd - gapStart))
    }

    /// The header's size goes by a page's first byte: the interior and the leaf pages, of indexes and of tables.
    private static let headerSizes: [UInt8: Int] = [2: 12, 10: 8, 5: 12, 13: 8]
}
