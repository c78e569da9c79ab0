import Octets
import Platform

/// Finds the files that a reader has saved in a view, which go when that is wiped.
public struct SavedFiles {
    private static let readersFolders = [".home", ".tmp", ".run"]
    /// Among a program's own files, only these are taken for what a user has saved.
    private static let documentEndings =
        ".txt .md .org .eml .patch .diff .csv .ics .vcf .asc .pdf .odt .docx .xlsx .png .jpg .zip".words

    private let view: View
    private let before: [String: Int]

    /// Make this before the reader starts.
    public init(in view: View) {
        self.view = view
        before = Self.changeTimes(in: view)
    }

    /// The paths of those that are new or changed, less the temporary files, caches and histories of programs.
    public func paths() -> [String] {
        Self.changeTimes(in: view).filter { before[$0.key] != $0.value }.keys.sorted()
    }

    /// What the reader called it.
    public func name(of path: String) -> String {
        Files.remainder(of: path, below: "\(view.path)/.home").map { "~" + $0 }
            ?? String(path.dropFirst(view.path.count + 1))
    }

    private static func changeTimes(in view: View) -> [String: Int] {
        var times: [String: Int] = [:]
        // The view's other hidden files are mayfly's own.
        let top = ((try? Files.list(view.path)) ?? []).filter { !$0.hasPrefix(".") || readersFolders.contains($0) }
        var pending = top.map {
            (path: "\(view.path)/\($0)", isHidden: false, isPrograms: $0.hasPrefix(".") && $0 != ".home")
        }
        while let (path, isHidden, isPrograms) = pending.popLast() {
            guard let info = FileInfo(path, followingLinks: false) else { continue }
            if info.kind == .regular, info.size > 0,
                !isPrograms || documentEndings.contains(where: path.lowercased().hasSuffix)
            {
                times[path] = info.modifiedNanoseconds
            }
            for child in info.kind == .folder ? (try? Files.list(path)) ?? [] : [] where child != ".cache" {
                let isHidden = isHidden || child.hasPrefix(".")
                pending.append(("\(path)/\(child)", isHidden, isPrograms || (isHidden && HomeMirror.isHistory(child))))
            }
        }
        return times
    }
}
