package codex

// AnswerOn is Answer as it is on another operating system.
var AnswerOn = answer
