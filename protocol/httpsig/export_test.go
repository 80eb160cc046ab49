package httpsig

// SignatureBase lets the RFC's examples, which lack this protocol's nonce, be checked.
var SignatureBase = signatureBase
