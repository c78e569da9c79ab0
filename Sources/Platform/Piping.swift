import Octets

extension Subprocess {
    /// Runs a program with `input` on a pipe, and returns its status. Nil if it claimed success without taking all.
    public static func feed(_ arguments: [String], environment: [String: String], input: Blob) throws -> Int32? {
        func start() throws -> (Subprocess, File) {
            let pipe = try File.pipe()
            return (try Subprocess(arguments, environment: environment, descriptors: [0: pipe.reading]), pipe.writing)
        }
        var child: Subprocess
        var wasCutShort = false
        do {
            let pipe: File
            (child, pipe) = try start()
            do {
                try input.copy(to: pipe)
            } catch let failure as Failure where failure.isBrokenPipe {
                wasCutShort = true
            } catch {
                // Ended before the pipe closes, or it would take half a mail for a whole one.
                withExtendedLifetime(pipe) { child.end() }
                throw error
            }
        }
        let status = try child.wait()
        return status == 0 && wasCutShort ? nil : status
    }

    /// What a helper program prints, or nil if it fails, runs too long or prints too much.
    public static func output(
        of arguments: [String], environment: [String: String] = Environment.all, folder: String? = nil,
        seconds: Int = 10, limit: Int = 32 << 20
    ) throws -> Bytes? {
        func start() throws -> (Subprocess, File) {
            let pipe = try File.pipe()
            let descriptors = try silence().merging([1: pipe.writing]) { $1 }
            return (
                try Subprocess(arguments, environment: environment, descriptors: descriptors, folder: folder),
                pipe.reading
            )
        }
        let (child, pipe) = try start()
        defer { child.end() }
        let deadline = Clock.uptimeMilliseconds + seconds * 1000
        var output = Bytes()
        while output.count <= limit, Clock.uptimeMilliseconds < deadline {
            guard pipe.isReadable(withinMilliseconds: 100) else { continue }
            guard let chunk = try pipe.next() else {
                return try child.wait(milliseconds: deadline - Clock.uptimeMilliseconds) == 0 ? output : nil
            }
            output += chunk
        }
        return nil
    }
}

extension Subprocess {
    /// What a program makes of a stranger's file, within `Confinement.converter`. Nil as for `output`.
    /// - Parameter scratch: a folder in a view, which is its home. Without one it can write nowhere.
    public static func convert(_ file: String, by arguments: [String], scratch: String? = nil, seconds: Int) throws
        -> Bytes?
    {
        let confinement = Confinement.converter(reading: [file], scratch: scratch, seconds: seconds)
        let home = scratch ?? "/nonexistent"
        // ImageMagick would otherwise move a large picture to a temporary file.
        let variables = ["HOME": home, "TMPDIR": home, "MAGICK_MEMORY_LIMIT": "512MiB", "MAGICK_DISK_LIMIT": "0"]
        return try output(
            of: try confinement.command(arguments + [file]),
            environment: Confinement.environment.merging(variables) { $1 },
            folder: scratch ?? "/", seconds: seconds)
    }
}
