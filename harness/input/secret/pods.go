package secret

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"flinklab/harness/input/podtemplate"
	"flinklab/harness/model/experiment"
)

// namingInPods matches the fields of a pod, as parent.field, that name something, hold a constant of Kubernetes,
// or have an option of Flink's whose text is shown.
var namingInPods = regexp.MustCompile(`^(\.(apiVersion|kind)|metadata\.(name|namespace)|spec\.(serviceAccount|serviceAccountName|restartPolicy|dnsPolicy)|` +
	`(initC|c)ontainers\.(name|image|imagePullPolicy|restartPolicy)|(env|volumes|imagePullSecrets|configMap|configMapRef|secretRef)\.name|` +
	`(secretKeyRef|configMapKeyRef)\.(name|key)|volumeMounts\.(name|mountPath)|secret\.secretName|persistentVolumeClaim\.claimName|` +
	`fieldRef\.(apiVersion|fieldPath)|resourceFieldRef\.(resource|containerName)|ports\.(name|protocol)|emptyDir\.medium|hostPath\.type|items\.key|` +
	`(tolerations|matchExpressions)\.(key|operator|effect)|podAffinityTerm\.topologyKey)$`)

var (
	amountInPods = regexp.MustCompile(`^((requests|limits)\..*|.*\.(sizeLimit|divisor|defaultMode))$`)
	quantity     = regexp.MustCompile(`^\d{1,12}(\.\d{1,9})?([mkMGT]|[KMGT]i)?$`)
)

// isShownInPods reports whether a field is shown whatever the other inputs hold.
func isShownInPods(parent, field, value string) bool {
	return namingInPods.MatchString(parent+"."+field) || amountInPods.MatchString(parent+"."+field) && quantity.MatchString(value)
}

// podTemplate decides what is shown of a template. Its comments are left out.
func (r *Redactor) podTemplate(text string) string {
	pod, err := podtemplate.Load(text)
	if err != nil {
		return r.hide("", text)
	}
	r.podNode("", "", pod)
	shown, err := yaml.Dump(pod)
	if err != nil {
		return r.hide("", text)
	}
	return string(shown)
}

// strip takes a node's own free text away. YAML reads a password without quotes as a tag or an anchor if it starts with ! or &.
func strip(node *yaml.Node) {
	node.HeadComment, node.LineComment, node.FootComment = "", "", ""
	if node.Style&yaml.TaggedStyle != 0 {
		node.Tag, node.Style = "", node.Style&^yaml.TaggedStyle
	}
	if node.Anchor != "" {
		node.Anchor = "a" + strconv.Itoa(node.Line) + "-" + strconv.Itoa(node.Column)
	}
	if node.Alias != nil {
		node.Value = node.Alias.Anchor
	}
}

// podNode redacts a node that stands under a field, which itself stands under a parent field.
func (r *Redactor) podNode(parent, field string, node *yaml.Node) {
	strip(node)
	switch node.Kind {
	case yaml.SequenceNode:
		for _, item := range node.Content {
			r.podNode(parent, field, item)
		}
	case yaml.MappingNode:
		named := ""
		for pair := range slices.Chunk(node.Content, 2) {
			if pair[0].Value == "name" {
				named = pair[1].Value
			}
		}
		for pair := range slices.Chunk(node.Content, 2) {
			strip(pair[0])
			name := pair[0].Value
			if named != "" && strings.EqualFold(name, "value") { // as of a variable or a header
				name = "env." + named
			}
			r.podNode(field, name, pair[1])
		}
	case yaml.ScalarNode:
		if shown := r.podValue(parent, field, node.Value); shown != node.Value {
			node.Value, node.Tag, node.Style = shown, "!!str", 0
		}
	}
}

func (r *Redactor) podValue(parent, field, value string) string {
	switch {
	case isShownInPods(parent, field, value):
		return r.permitted(value)
	case field == "command" || field == "args": // A number there may be a password.
		return r.hide(field, value)
	}
	return r.free(field, value)
}

// objects redacts what the API server stored. That holds only what Flink and the user's inputs put there, so no new secret is looked for.
func (r *Redactor) objects(text string) string {
	var all any
	if json.Unmarshal([]byte(text), &all) != nil {
		return r.text(text, true)
	}
	shown, _ := json.MarshalIndent(r.objectNode("", "", all), "", " ") // It was JSON before.
	return string(shown) + "\n"
}

func (r *Redactor) objectNode(parent, field string, node any) any {
	switch node := node.(type) {
	case []any:
		for i, item := range node {
			node[i] = r.objectNode(parent, field, item)
		}
	case map[string]any:
		variable, isVariable := node["name"].(string)
		for name, value := range node {
			if isVariable && name == "value" {
				node[name] = r.objectNode(field, "env."+variable, value)
			} else {
				node[name] = r.objectNode(field, name, value)
			}
		}
	case string:
		return r.objectValue(parent, field, node)
	}
	return node
}

// objectValue gives a value the token that it has in the inputs under the same name, so that the judge can compare the two.
func (r *Redactor) objectValue(parent, field, value string) string {
	hidden := r.hidden[value]
	if hidden == nil || !hidden.whole || isShownInPods(parent, field, value) || parent == "labels" && podtemplate.IsFlinksLabel(field) && isFlinksWord(value) {
		return r.anyString(value)
	}
	for word := range hidden.after {
		if strings.HasSuffix("."+word, "."+lastWord(field)) {
			return hidden.token
		}
	}
	if r.allowed[value] {
		return r.anyString(value)
	}
	return hidden.token
}

func isFlinksWord(label string) bool {
	return label == "flink-native-kubernetes" || slices.Contains(podtemplate.Roles, experiment.Role(label))
}
