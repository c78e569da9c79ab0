internal import CCMS
import Octets
import WorkerProtocol

/// Has OpenSSL take the wrapping off CMS data (RFC 5652), in BER or DER. It checks no signature.
enum SMIMEReader {
    static func contents(of file: Bytes) -> SMIMEContents {
        let parsed = file.withUnsafeBufferPointer { buffer in
            var position = buffer.baseAddress
            return buffer.isEmpty ? nil : d2i_CMS_ContentInfo(nil, &position, buffer.count)
        }
        defer { ERR_clear_error() }
        guard let parsed else { return SMIMEContents(.unreadable) }
        defer { CMS_ContentInfo_free(parsed) }
        switch OBJ_obj2nid(CMS_get0_type(parsed)) {
        case NID_pkcs7_signed:
            guard let content = CMS_get0_content(parsed)?.pointee else { return SMIMEContents(.empty) }
            let count = Int(ASN1_STRING_length(content))
            guard count > 0, let start = ASN1_STRING_get0_data(content) else { return SMIMEContents(.empty) }
            return SMIMEContents(.signed, bytes: Bytes(UnsafeBufferPointer(start: start, count: count)))
        case NID_pkcs7_enveloped, NID_pkcs7_encrypted, NID_id_smime_ct_authEnvelopedData:
            return SMIMEContents(.encrypted)
        default: return SMIMEContents(.unreadable)
        }
    }
}
