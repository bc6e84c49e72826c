package resolver_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kwait/kwait/pkg/resolver"
)

// One Deployment must be ready in two clusters at the same moment.
func ExampleNewForConfigs() {
	configs := map[string]*rest.Config{}
	var ids []resolver.ResourceIdentifier
	for _, name := range []string{"prod-eu", "prod-us"} {
		config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(
			clientcmd.NewDefaultClientConfigLoadingRules(), &clientcmd.ConfigOverrides{CurrentContext: name},
		).ClientConfig()
		if err != nil {
			log.Fatal(err)
		}
		configs[name] = config
		ids = append(ids, resolver.ResourceIdentifier{
			GroupKind: schema.GroupKind{Group: "apps", Kind: "Deployment"}, Namespace: "shop", Name: "web", Context: name,
		})
	}
	r, err := resolver.NewForConfigs(configs, resolver.Options{})
	if err != nil {
		log.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	fmt.Println(r.Wait(ctx, ids))
}
