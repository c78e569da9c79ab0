import Model
import Platform

extension FileStamp {
    public init(_ info: FileInfo) {
        self.init(
            inode: info.inode, size: info.size, modifiedNanoseconds: info.modifiedNanoseconds, linkCount: info.linkCount
        )
    }
}
