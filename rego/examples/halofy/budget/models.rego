package halofy.budget

deny contains {"id": "save-the-rest", "message": "Under a tenth of the budget is left. Use a smaller model."} if {
	input.moment == "prompt"
	contains(input.host.model, "opus")
	some limit in input.budget.limits
	some cap in limit.caps
	cap.left * 10 < cap.allowed
}
