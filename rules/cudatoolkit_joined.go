package rules

import (
	"errors"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
	"tflint/rules/internal/usage"
)

var cudatoolkitJoined = &Rule{
	Name:    "cudatoolkit-joined",
	Summary: "A join of cudatoolkit's outputs, in the place of redist components",
	Class:   Migration,
	Explanation: "Finds a `symlinkJoin` or `buildEnv` that holds `cudatoolkit` or its outputs, whatever it is called.\n" +
		"It dates from the one big toolkit. Today's `cudatoolkit` is itself a join, and lacks the static\n" +
		"libraries that many builds look for.\n\n" +
		"The fix writes a `cudaComponents` list and a `cudatoolkitDevMerged` join of their outputs, spelled\n" +
		"for the target, and the join's uses follow. A TensorFlow or JAX build gets the components that\n" +
		"nixpkgs uses for it, and any whose files the expression names. Any other gets all that\n" +
		"`cudatoolkit` holds, a list that can be trimmed. Other members stay, in their order, and so do other\n" +
		"attributes; an exported one keeps its name. A `buildEnv` must ignore collisions. Components need\n" +
		"nixpkgs 22.05 and CUDA 11.4.",
	Example: Example{Release: catalog.SplitLayoutBegins, Before: joinExampleBefore, After: joinExampleAfter},
	check:   checkToolkitJoins,
}

const joinExampleBefore = `{ lib, symlinkJoin, cudaPackages }:
let
  cudatoolkit_joined = symlinkJoin {
    name = "cudatoolkit-unsplit";
    paths = with cudaPackages; [ cudatoolkit.out cudatoolkit.lib ];
  };
in
{
  TF_CUDA_PATHS = "${cudatoolkit_joined}";
}
`

const joinExampleAfter = `{ lib, symlinkJoin, cudaPackages }:
let
  cudaComponents = with cudaPackages; [
    (cuda_nvcc.__spliced.buildHost or cuda_nvcc)
    (cuda_nvprune.__spliced.buildHost or cuda_nvprune)
    cuda_cccl # block_load.cuh
    cuda_cudart # cuda.h
    cuda_cupti # cupti.h
    cuda_nvcc # nvvm/libdevice
    cuda_nvml_dev # nvml.h
    cuda_nvtx # nvToolsExt.h
    libcublas # cublas_api.h
    libcufft # cufft.h
    libcurand # curand.h
    libcusolver # cusolver_common.h
    libcusparse # cusparse.h
  ];

  cudatoolkitDevMerged = symlinkJoin {
    name = "cuda-${cudaPackages.cudaMajorMinorVersion}-dev-merged";
    paths = lib.concatMap (p: [
      (lib.getBin p)
      (lib.getDev p)
      (lib.getLib p)
      (lib.getOutput "static" p)
    ]) cudaComponents;
  };
in
{
  TF_CUDA_PATHS = "${cudatoolkitDevMerged}";
}
`

const (
	componentsName = "cudaComponents"
	mergedJoinName = "cudatoolkitDevMerged"
)

// toolkitJoin is a legacy join, taken apart.
type toolkitJoin struct {
	*pass
	*usage.Join
	toolkit origin.Value
	// about holds the uses of the toolkit, and last that which has this value.
	about []resolve.Use
	// members are the toolkit's outputs; workarounds, the paths into its targets folder.
	members     []usage.JoinMember
	workarounds []nixparse.Expr
	// binding is the let binding that the join is the value of, if there is one.
	binding *scope.Binding
	// namedInText holds the files that each build names; the joins of a pass share it.
	namedInText map[*build][]string
}

// checkToolkitJoins matches
//
//	symlinkJoin { paths = [ cudatoolkit.out cudatoolkit.lib … ]; … }
func checkToolkitJoins(p *pass) {
	var namedInText map[*build][]string
	for _, join := range p.cuda().joins {
		if namedInText == nil {
			namedInText = map[*build][]string{}
		}
		j := takeApart(p, join)
		j.namedInText = namedInText
		if len(j.members) == 0 {
			continue
		}
		span := join.Call.Func.Span()
		if j.binding != nil {
			span = j.binding.Decl.Span()
		}
		help := "join the redist components of `cudaPackages`; the fix lists all that `cudatoolkit` holds, and the list can be trimmed"
		if j.isForTensorFlow() {
			help = "join the redist components of `cudaPackages` that TensorFlow needs"
		}
		p.report(span, Finding{
			about: j.about,
			// TensorFlow's configuration looks for static libraries, which the redist toolkit leaves out.
			Severity: errorIf(j.isForTensorFlow() && p.target.Release >= catalog.RedistToolkitBegins),
			Message:  "this joins the outputs of the monolithic `cudatoolkit`",
			Help:     help,
			plan:     j.plan,
		})
	}
}

func takeApart(p *pass, join *usage.Join) *toolkitJoin {
	j := &toolkitJoin{pass: p, Join: join}
	for _, member := range join.Members {
		if member.Value.IsToolkit() {
			j.members, j.toolkit = append(j.members, member), member.Value
			j.about = append(j.about, p.aboutPackage(member.Package)...)
		} else if uses := origin.Within(p.cuda().packages, member.Expr); len(uses) == 1 && uses[0].IsToolkit() &&
			strings.HasPrefix(usage.Of(p.file, uses[0].Expr).Path, "targets") {
			j.workarounds = append(j.workarounds, member.Expr)
		}
	}
	n := nixparse.Node(join.Call)
	for passesValueOn(n) {
		n = n.Parent()
	}
	if assign, ok := n.Parent().(*nixparse.Assign); ok && len(assign.Path) == 1 {
		if let, ok := assign.Parent().(*nixparse.Let); ok {
			j.binding = p.file.Scopes.Declared(let, assign.Path[0].Name)
		}
	}
	return j
}

// passesValueOn reports whether the parent of n has the value of n, if it evaluates n.
func passesValueOn(n nixparse.Node) bool {
	switch parent := n.Parent().(type) {
	case *nixparse.Paren:
		return true
	case *nixparse.With:
		return parent.Body == n
	case *nixparse.If:
		return parent.Cond != n
	}
	return false
}

func (j *toolkitJoin) plan(fix *rewrite.Fix) error {
	for _, member := range j.members {
		switch {
		case member.Shared != nil:
			return errors.New("other code uses the list that holds the toolkit; give the join a list of its own, then fix again")
		case member.Mapping != nil && member.Mapping.Call != nil:
			return errors.New("a function chooses the toolkit's outputs; list them, then fix again")
		case !member.Value.Is(j.toolkit.Path...):
			return errors.New("the join holds two different toolkits")
		}
	}
	if j.needsItself() {
		return errors.New("the join's name or paths refer to the join itself")
	}
	if !j.isForTensorFlow() {
		j.edit(fix).Note(componentsName + " lists all that cudatoolkit holds, and can be trimmed")
	}
	for _, member := range j.members {
		j.need().WillDrop(member.Expr)
	}
	need.DropAliases(fix, j.file, j.Call)
	if j.binding != nil {
		definition, _ := j.binding.Decl.Parent().(nixparse.Binding)
		if err := j.need().Shared(fix, j.Call, "in its let", func(fix *rewrite.Fix) error { return j.planAt(fix, need.Before(definition)) }); err == nil {
			return nil
		}
	}
	return j.need().AtHost(fix, j.Call, j.planAt)
}

func (j *toolkitJoin) needsItself() bool {
	name := usage.ValueOf(j.file, usage.Member(j.file, j.Sets, "name"))
	return j.binding != nil && slices.ContainsFunc(j.file.Scopes.Uses(j.binding), func(use nixparse.Node) bool {
		return j.Call.Func.Span().Contains(use.Span()) || j.Paths.Span().Contains(use.Span()) ||
			name != nil && name.Span().Contains(use.Span())
	})
}

// planAt binds the components at a host, and rewrites the join.
func (j *toolkitJoin) planAt(fix *rewrite.Fix, host need.Host) error {
	edit := j.edit(fix)
	set, err := j.componentSet(fix, host.At)
	if err != nil {
		return err
	}
	lib, err := j.lib(fix, host.At, j.toolkit)
	if err != nil {
		return err
	}
	list := j.componentList(cudaSet{pass: j.pass, code: set, with: host.At}, lib)
	components := j.need().NewName(j.file, componentsName, host.Scope, list)
	host.Bind(edit, components, components+" ="+list+";")

	if j.binding == nil && j.isPlain() {
		if builder, ok := j.spellBuilder(host.At); ok {
			code := j.plainJoin(builder, set, lib, components)
			name := j.need().NewName(j.file, mergedJoinName, host.Scope, code)
			host.Bind(edit, name, name+" = "+code+";")
			edit.ReplaceWithComments(j.Call, name)
			return nil
		}
	}
	if j.binding != nil {
		j.rename(fix)
	}
	// Code between the host and the join may hide these names.
	if set, err = j.componentSet(fix, j.Call); err != nil {
		set = ""
	}
	if lib, err = j.lib(fix, j.Call, j.toolkit); err != nil {
		return err
	}
	if j.isPlain() && set != "" {
		edit.ReplaceWithComments(j.Call, j.plainJoin(j.file.Text(j.Call.Func), set, lib, components))
		return nil
	}
	return j.rewriteInPlace(fix, set, components)
}

// componentSet returns code for the package set that has the toolkit's components.
func (j *toolkitJoin) componentSet(fix *rewrite.Fix, at nixparse.Node) (string, error) {
	return j.setOf(fix, at, j.about[len(j.about)-1], j.toolkit, true)
}

func (j *toolkitJoin) spellBuilder(at nixparse.Node) (string, bool) {
	if code, ok := j.file.Spell(origin.Ref{Expr: j.Call.Func}, at); ok {
		return code, true
	}
	holder, ok := j.file.Spell(j.file.Of(j.Call.Func).Holder, at)
	return holder + "." + j.Builder, ok
}

// isPlain reports whether the join is a name and the toolkit, and nothing else.
func (j *toolkitJoin) isPlain() bool {
	args, ok := nixparse.Unparen(j.Call.Args[0]).(*nixparse.Set)
	if !ok || j.Builder != "symlinkJoin" || j.Partial || len(j.members)+len(j.workarounds) < len(j.Members) ||
		!args.Span().Contains(j.Paths.Span()) || j.isConditional() {
		return false
	}
	return !slices.ContainsFunc(args.Bindings, func(binding nixparse.Binding) bool {
		return slices.ContainsFunc(binding.Declares(), func(name *nixparse.Attr) bool { return name.Name != "name" && name.Name != "paths" })
	})
}

func (j *toolkitJoin) isConditional() bool {
	return slices.ContainsFunc(j.members, func(member usage.JoinMember) bool { return member.Guard != nil })
}

func derivationName(set string) string {
	return `"cuda-${` + set + `.cudaMajorMinorVersion}-dev-merged"`
}

// plainJoin writes the new join. The comments of the old one come along, but for the workaround's.
func (j *toolkitJoin) plainJoin(builder, set, lib, components string) string {
	lines := []string{"name = " + derivationName(set) + ";"}
	gone := j.workaroundComments()
	for _, comment := range j.file.CommentsIn(j.Call.Span()) {
		if !slices.Contains(gone, comment) {
			lines = append(lines, j.file.Comment(comment))
		}
	}
	lines = append(lines, "paths = "+j.allOutputs(lib)+components+";")
	return builder + " {\n" + indented(strings.Join(lines, "\n")) + "\n}"
}

// rename gives the join's let binding its new name, and has the uses follow.
func (j *toolkitJoin) rename(fix *rewrite.Fix) {
	edit := j.edit(fix)
	for _, comment := range j.reminders() {
		edit.RemoveComment(comment)
	}
	name := j.binding.Name
	if !strings.HasPrefix(name, mergedJoinName) {
		name = j.need().NewName(j.file, mergedJoinName, j.binding.Owner, j.binding.Name)
		edit.Splice(j.binding.Decl.Span(), name)
	}
	// A postBuild may make the folders that the components lack.
	keepsFolders := usage.Member(j.file, j.Sets, "postBuild") != nil
	for _, use := range j.file.Scopes.Uses(j.binding) {
		if name != j.binding.Name {
			need.ReplaceReference(edit, use, name)
		}
		if variable, ok := use.(*nixparse.Var); ok && !keepsFolders {
			path := usage.Of(j.file, variable)
			if moved, ok := catalog.MovedPath(path.Path); ok && moved.Source.Verified && path.PathSpan.Start < path.PathSpan.End {
				edit.Splice(path.PathSpan, strings.TrimSuffix("/"+moved.Path, "/"))
			}
		}
	}
}
