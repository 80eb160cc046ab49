package protocol

// Version is the release of all four programs. It is a variable only so that the
// linker can set it, for a package of another version.
var Version = "0.4.0"
