/// A moment, in whole seconds since 1970.
public typealias Seconds = Int
