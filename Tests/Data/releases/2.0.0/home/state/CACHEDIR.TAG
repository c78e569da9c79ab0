Signature: 8a477f597d28d172789f06886806bc55
# Keys that mayfly destroys. A backup would keep them.
