package programs

// releaseBundles are the programs that only a snapshot of a release, and the tests of installing it, need.
var releaseBundles = []bundle{
	{
		name: "syft", programs: []string{"syft"},
		conda:  condaSource{version: "1.44.0", packages: []string{"syft"}},
		source: goSource{module: "github.com/anchore/syft", version: "v1.44.0", main: "cmd/NAME", takes: "several minutes"},
	},
	{
		name: "krew", programs: []string{"krew"},
		source: goSource{module: "sigs.k8s.io/krew", version: "v0.4.3", main: "cmd/NAME", takes: "a minute"},
	},
}
