package rules

import "slices"

// all is in the order in which fixes are tried: arguments settle before the code that uses them.
var all []*Rule

// The list is filled in here because the rule for unused suppressions reads it.
func init() {
	all = []*Rule{
		Syntax,
		stdenvLib,
		cudaArguments,
		overrideArguments,
		renamedAttribute,
		driverOnRunpath,
		removedAttribute,
		hostCompiler,
		splitOutputs,
		cudatoolkitJoined,
		incompleteJoin,
		toolkitPath,
		monolithicToolkit,
		cudaInputs,
		tensorFlowVersions,
		bazelArguments,
		pythonArguments,
		unusedSuppression,
	}
}

// All returns every rule, in the order in which their fixes are to be tried.
func All() []*Rule { return slices.Clone(all) }

// Named returns the rule of that name.
func Named(name string) (*Rule, bool) {
	i := slices.IndexFunc(all, func(rule *Rule) bool { return rule.Name == name })
	if i < 0 {
		return nil, false
	}
	return all[i], true
}

func isRule(name string) bool {
	_, ok := Named(name)
	return ok
}
