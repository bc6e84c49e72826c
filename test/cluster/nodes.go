package cluster

import (
	"context"
	"fmt"
	"net"
	"net/http/httptest"
	"os"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// simulatedNode labels the nodes that KWOK keeps alive. The status of any other node is the test's to write.
const simulatedNode = "sim/node"

var zones = []string{"zone-a", "zone-b", "zone-c"}

func (c *Cluster) startNodes(ctx context.Context) error {
	stages, err := kwokConfig()
	if err != nil {
		return err
	}
	if err := os.WriteFile(c.path("kwok.yaml"), stages, 0o600); err != nil {
		return err
	}
	_, err = c.group.start(ctx, "kwok", "--kubeconfig="+c.Kubeconfig(), "--config="+c.path("kwok.yaml"),
		"--manage-nodes-with-label-selector="+simulatedNode, "--node-lease-duration-seconds=40",
		"--cidr=198.18.0.1/16") // set aside for tests, and never dialled; Endpoints refuse loopback addresses
	if err != nil {
		return err
	}
	c.kubelet = httptest.NewTLSServer(logHandler(c.Client))
	port := c.kubelet.Listener.Addr().(*net.TCPAddr).AddrPort().Port()
	for i, zone := range zones {
		node := newNode(fmt.Sprint("node-", i+1), zone, port)
		if _, err := c.Client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	class := &storagev1.StorageClass{
		ObjectMeta: metav1.ObjectMeta{
			Name:        "simulated",
			Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"},
		},
		Provisioner:       "sim/disk",
		VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}
	if _, err := c.Client.StorageV1().StorageClasses().Create(ctx, class, metav1.CreateOptions{}); err != nil {
		return err
	}
	// A new node is tainted until the controller manager has seen KWOK report it ready.
	return c.group.await(ctx, "the nodes", func(ctx context.Context) error {
		nodes, err := c.Client.CoreV1().Nodes().List(ctx, metav1.ListOptions{LabelSelector: simulatedNode})
		if err != nil {
			return err
		}
		for _, node := range nodes.Items {
			if len(node.Spec.Taints) > 0 {
				return fmt.Errorf("%s has the taint %s", node.Name, node.Spec.Taints[0].Key)
			}
		}
		return nil
	})
}

func newNode(name, zone string, kubeletPort uint16) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
			simulatedNode:            "true",
			corev1.LabelHostname:     name,
			corev1.LabelOSStable:     "linux",
			corev1.LabelTopologyZone: zone,
		}},
		Status: corev1.NodeStatus{
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(kubeletPort)}},
		},
	}
}
