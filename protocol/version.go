package protocol

// Version is the release of all four programs.
const Version = "0.1.0"
