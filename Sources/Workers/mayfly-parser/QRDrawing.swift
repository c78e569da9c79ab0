internal import CPNG
internal import CQREncode
import Glibc
import Octets
import WorkerProtocol

/// Has libqrencode lay out a QR code, and libpng draw it.
enum QRDrawing {
    private static let margin = 4
    private static let pixelsPerModule = 8

    static func picture(of text: String) throws -> QRPicture? {
        guard let code = QRcode_encodeString8bit(text, 0, QR_ECLEVEL_L) else {
            if errno == ENOMEM { throw LibraryFault() }
            return nil
        }
        defer { QRcode_free(code) }
        let width = Int(code.pointee.width)
        let modules = UnsafeBufferPointer(start: code.pointee.data, count: width * width).map { $0 & 1 }
        let side = Bytes(zeros: margin)
        let edge = Array(repeating: Bytes(zeros: width + 2 * margin), count: margin)
        let rows = edge + modules.batches(of: width).map { side + $0 + side } + edge
        return QRPicture(rows: rows, png: try png(of: rows))
    }

    private static func png(of rows: [Bytes]) throws -> Bytes {
        let pixels = rows.flatMap { row in
            let line = row.flatMap { repeatElement($0, count: pixelsPerModule) }
            return repeatElement(line, count: pixelsPerModule).joined()
        }
        // With two colours, libpng writes one bit to a pixel.
        let greys: Bytes = [0xFF, 0]
        var image = png_image()
        image.version = png_uint_32(PNG_IMAGE_VERSION)
        image.width = png_uint_32(rows.count * pixelsPerModule)
        image.height = image.width
        image.format = PNG_FORMAT_FLAG_COLORMAP
        image.colormap_entries = png_uint_32(greys.count)
        var size = mf_png_size_limit(image)
        var file = Bytes(zeros: size)
        guard png_image_write_to_memory(&image, &file, &size, 0, pixels, 0, greys) != 0 else { throw LibraryFault() }
        return Bytes(file.prefix(size))
    }
}
