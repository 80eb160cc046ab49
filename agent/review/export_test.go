package review

const StageVar = stageVar

var Settle = settle
