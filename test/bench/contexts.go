package main

import (
	"context"
	"fmt"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kwait/kwait/test/proxy"
)

// runInContexts is runThroughProxy for a kubeconfig in which each context has a proxy of its own to the one server.
func (s *stage) runInContexts(ctx context.Context, roundTrip time.Duration, args []string, limit time.Duration) (sample, error) {
	kubeconfig := clientcmdapi.NewConfig()
	for i := range s.contexts {
		p, err := proxy.Start(s.Config())
		if err != nil {
			return sample{}, err
		}
		defer p.Close() // All of them serve the run below.
		p.SetRoundTrip(roundTrip)
		name, config := fmt.Sprintf("far-%02d", i), p.Config(s.MeasuredConfig())
		kubeconfig.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
		kubeconfig.Clusters[name] = &clientcmdapi.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}
		kubeconfig.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: config.BearerToken}
	}
	if err := clientcmd.WriteToFile(*kubeconfig, s.path("contexts")); err != nil {
		return sample{}, err
	}
	return s.run(ctx, s.path("contexts"), subject, append(args, "--contexts=far-*"), limit)
}
