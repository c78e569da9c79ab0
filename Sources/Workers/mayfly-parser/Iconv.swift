internal import CGMime
import Charsets
import Glibc
import Octets

// GMime converts encoded words and file names with iconv(3). These three functions take the place of glibc's, so that
// a label means in a header what it means in a body. GMime always passes a whole text, so they need no shift state.

private final class Conversion {
    let source: String
    let target: String

    init(source: String, target: String) { (self.source, self.target) = (source, target) }
}

@_cdecl("iconv_open")
public func openConversion(to target: UnsafePointer<CChar>, from source: UnsafePointer<CChar>)
    -> UnsafeMutableRawPointer?
{
    let conversion = Conversion(source: CharsetLabel(String(cString: source)).name, target: String(cString: target))
    guard Converter.convert([ASCII.space], from: conversion.source, to: conversion.target) != nil else {
        errno = EINVAL
        return UnsafeMutableRawPointer(bitPattern: -1)
    }
    return Unmanaged.passRetained(conversion).toOpaque()
}

@_cdecl("iconv_close")
public func closeConversion(_ handle: UnsafeMutableRawPointer) -> Int32 {
    Unmanaged<Conversion>.fromOpaque(handle).release()
    return 0
}

@_cdecl("iconv")
public func convert(
    _ handle: UnsafeMutableRawPointer, input: UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>?,
    inputLeft: UnsafeMutablePointer<Int>?, output: UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>?,
    outputLeft: UnsafeMutablePointer<Int>?
) -> Int {
    guard let input, let start = input.pointee, let inputLeft, let output, let target = output.pointee, let outputLeft
    else { return 0 }
    let conversion = Unmanaged<Conversion>.fromOpaque(handle).takeUnretainedValue()
    // GMime tells by this error that a field's bare bytes are not UTF-8.
    var end: UnsafePointer<CChar>? = UnsafePointer(start + inputLeft.pointee)
    if conversion.source == "utf-8" { g_utf8_validate_len(start, gsize(inputLeft.pointee), &end) }
    let sound = Bytes(UnsafeRawBufferPointer(start: start, count: (end ?? UnsafePointer(start)) - UnsafePointer(start)))
    let text = Converter.convert(sound, from: conversion.source, to: conversion.target) ?? []
    guard text.count <= outputLeft.pointee else {
        errno = E2BIG
        return -1
    }
    UnsafeMutableRawBufferPointer(start: target, count: text.count).copyBytes(from: text)
    (input.pointee, inputLeft.pointee) = (start + sound.count, inputLeft.pointee - sound.count)
    (output.pointee, outputLeft.pointee) = (target + text.count, outputLeft.pointee - text.count)
    guard inputLeft.pointee > 0 else { return 0 }
    errno = EILSEQ
    return -1
}
