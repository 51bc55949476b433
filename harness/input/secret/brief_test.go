package secret_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"flinklab/harness/input/secret"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

func TestAnArgumentOfTheJobIsFreeTextEvenIfItLooksLikeAnOption(t *testing.T) {
	brief := given.UserInputs{Inputs: []given.Input{
		{Value: given.Value{Key: "parallelism.default", Text: "654321", Spelling: "-p"}, Remarks: []given.Remark{{Effect: given.MayBeTheJobs}}},
		{Value: given.Value{Key: "yarn.application.name", Text: "hush", Spelling: "-ynm"}, Remarks: []given.Remark{{Effect: given.AfterJar}}},
		{Value: given.Value{Key: "hush"}, Remarks: []given.Remark{{Effect: given.NoSetting}}},
		{Value: given.Value{Text: "hush$X"}, Remarks: []given.Remark{{Effect: given.SetAside, StandIn: "hushed"}}},
	}}
	r := secret.New()
	r.AddOptions(setting.NewCatalogue([]setting.Option{{Key: "parallelism.default", Type: setting.Integer}, {Key: "yarn.application.name", Type: setting.Text}}))
	r.LearnFromUser(brief)
	assert.NotRegexp(t, "654321|hush", string(r.JSON(brief)))
}
