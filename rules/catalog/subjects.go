package catalog

import "strings"

// A Subject is a name that the rows speak of, or an argument of the package of that name.
type Subject struct {
	Scope          Scope
	Name, Argument string
}

// Subjects lists all that the rows speak of, so that they can be compared with a real nixpkgs. Some come twice.
func Subjects() []Subject {
	var subjects []Subject
	add := func(scope Scope, name string) { subjects = append(subjects, Subject{Scope: scope, Name: name}) }
	for _, rows := range attributeTables {
		for _, row := range rows {
			add(row.Scope, row.Name)
		}
	}
	for _, component := range components {
		add(CUDAPackages, component.Name)
	}
	for _, cuda := range everyCUDA {
		add(TopLevel, cuda.Attribute())
		add(TopLevel, series(cuda.Major).Attribute())
		add(TopLevel, strings.Replace(cuda.Attribute(), defaultCUDASet, "cudatoolkit", 1))
	}
	for _, cudnn := range everyCuDNN {
		add(CUDAPackages, "cudnn_"+cudnn.join("_"))
	}
	for _, recipe := range recipeRows {
		for _, name := range recipe.packages {
			for _, row := range argumentRows {
				for _, argument := range row.arguments {
					subjects = append(subjects, Subject{Python, name, argument})
				}
			}
		}
	}
	return subjects
}
