package kstatus_test

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	cliutils "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/cli-utils/pkg/object"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/kwait/kwait/pkg/kstatus"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

func Example() {
	configMaps := schema.GroupKind{Kind: "ConfigMap"}
	inventory := object.ObjMetadataSet{{GroupKind: configMaps, Namespace: "shop", Name: "settings"}}
	cluster := fake.NewClientBuilder().
		WithObjects(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "settings"}}).Build()

	// This kind is still judged as it was.
	options := resolver.Options{StatusFuncs: map[schema.GroupKind]status.Func{configMaps: kstatus.Func(cliutils.Compute)}}
	r := resolver.New(cluster, testrestmapper.TestOnlyStaticRESTMapper(scheme.Scheme), options)
	for _, result := range r.Run(context.Background(), kstatus.Targets(inventory), nil).Resources {
		fmt.Println(kstatus.ToObjMetadata(result.ResourceIdentifier), kstatus.ToStatus(result.Status), result.Message)
	}
	// Output: shop_settings__ConfigMap Current Resource is always ready
}
