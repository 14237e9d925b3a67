package callers

import (
	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// FunctionOf returns the function that declares an argument.
func FunctionOf(file *origin.File, formal *nixparse.Formal) Function {
	lambda, _ := formal.Parent().Parent().(*nixparse.Lambda)
	return Function{File: file, Lambda: lambda}
}
