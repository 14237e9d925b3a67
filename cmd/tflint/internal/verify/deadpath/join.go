package deadpath

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// join is a derivation that links the files of others into one tree: a symlinkJoin or a buildEnv.
type join struct {
	// spellings are those of the outputs that it links. A path below one stands as "".
	spellings []string
	// script is what it runs afterwards.
	script string
	// members are filled by Graph.isCUDA.
	members []output
	isCUDA  bool
}

// linkLoop matches symlinkJoin's own part of its build command.
var linkLoop = regexp.MustCompile(`(?s)^.*?lndir.*?\bdone\b`)

func (g *Graph) joinOf(values map[string]string) *join {
	j := &join{script: values["postBuild"]}
	var list string
	switch command := values["buildCommand"]; {
	case values["paths"] != "" && strings.Contains(command, "paths"):
		list = values["paths"]
		if loop := linkLoop.FindString(command); loop != "" {
			j.script = command[len(loop):]
		} else if !strings.Contains(command, "postBuild") {
			return nil // a script of its own, which may do anything with the paths
		}
	case values["pathsToLink"] != "" && values["extraPrefix"] == "":
		list = values["pkgs"] + values["chosenOutputs"]
	default:
		return nil
	}
	for _, match := range g.reference.FindAllStringSubmatch(list, -1) {
		if match[2] != "" {
			match[1] = ""
		}
		j.spellings = append(j.spellings, match[1])
	}
	return j
}

// isCUDA reports whether a derivation is a component, or a join that holds one.
func (g *Graph) isCUDA(n *node) (bool, error) {
	j := n.join
	if j == nil {
		return n.component != nil, nil
	}
	if len(j.members) < len(j.spellings) {
		taken, err := g.taken(n)
		if err != nil {
			return false, err
		}
		for _, spelling := range j.spellings {
			member, ok := taken[spelling]
			if j.members = append(j.members, member); !ok {
				continue
			}
			isCUDA, err := g.isCUDA(member.node)
			if err != nil {
				return false, err
			}
			j.isCUDA = j.isCUDA || isCUDA
		}
	}
	return j.isCUDA, nil
}

// judgeJoin finds a file absent if every member lacks it, and the script cannot have made it.
func (g *Graph) judgeJoin(j *join, file string) verdict {
	all := verdict{presence: absent}
	if j.mayMake(file) {
		all.presence = unknown
	}
	for _, member := range j.members {
		v := g.judge(member, file)
		if v.presence == present {
			return v
		}
		all.presence = min(all.presence, v.presence)
		if v.holder != nil && (all.holder == nil || all.holder.Output == "") {
			all.holder = v.holder
		}
	}
	return all
}

// makesAnything matches a command whose results have names that it does not spell.
var makesAnything = regexp.MustCompile(`\b(cp|mv|install|lndir|rsync|tar|for|find)\b|\bln\b.*\*`)

func (j *join) mayMake(file string) bool {
	top, _, _ := strings.Cut(file, "/")
	isNamed := func(name string) bool { return strings.Contains(j.script, name) }
	return makesAnything.MatchString(j.script) || slices.ContainsFunc([]string{top, path.Base(file)}, isNamed)
}
