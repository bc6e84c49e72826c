package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
)

const (
	certFile        = "server.crt"
	keyFile         = "server.key"
	tokenFile       = "tokens.csv"
	kubeconfigFile  = "kubeconfig"
	auditPolicyFile = "audit-policy.yaml"
	auditLogFile    = "audit.log"

	// MeasuredUser is the name of the administrator behind MeasuredConfig.
	MeasuredUser = "measured"

	auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules:
- {level: Metadata, users: [` + MeasuredUser + `]}
- {level: Metadata, userGroups: ["system:serviceaccounts"]}
`
)

type credentials struct {
	certificate               []byte
	adminToken, measuredToken string
}

func (c *Cluster) writeCredentials() error {
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, []string{"localhost"})
	if err != nil {
		return err
	}
	c.credentials = credentials{certificate: certificate, adminToken: rand.Text(), measuredToken: rand.Text()}
	tokens := fmt.Appendf(nil, "%s,admin,1,system:masters\n%s,%s,2,system:masters\n",
		c.credentials.adminToken, c.credentials.measuredToken, MeasuredUser)
	files := map[string][]byte{certFile: certificate, keyFile: key, tokenFile: tokens, auditPolicyFile: []byte(auditPolicy)}
	for name, content := range files {
		if err := os.WriteFile(c.path(name), content, 0o600); err != nil {
			return err
		}
	}
	return WriteKubeconfig(c.Kubeconfig(), c.Config(), "")
}

func (c *Cluster) configFor(token string) *rest.Config {
	return &rest.Config{
		Host:            loopbackURL("https", c.apiPort),
		TLSClientConfig: rest.TLSClientConfig{CAData: c.credentials.certificate},
		BearerToken:     token,
		QPS:             -1,
	}
}

// Config returns a new config of an administrator.
func (c *Cluster) Config() *rest.Config { return c.configFor(c.credentials.adminToken) }

// MeasuredConfig returns a new config of an administrator whose requests are logged, for Requests.
func (c *Cluster) MeasuredConfig() *rest.Config { return c.configFor(c.credentials.measuredToken) }

// Kubeconfig is the path of an administrator's kubeconfig.
func (c *Cluster) Kubeconfig() string { return c.path(kubeconfigFile) }

// WriteKubeconfig saves a config that uses a bearer token as the context "test". The namespace may be empty.
func WriteKubeconfig(path string, config *rest.Config, namespace string) error {
	const name = "test"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: name,
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: namespace}},
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: config.BearerToken}},
	}, path)
}

// Account is a service account.
type Account struct {
	Namespace, Name string
	Config          *rest.Config
}

// User is the account's name in RBAC and for Requests.
func (a Account) User() string { return "system:serviceaccount:" + a.Namespace + ":" + a.Name }

// Account returns a service account with a new token. It is created, with no rights, unless it exists.
func (c *Cluster) Account(ctx context.Context, namespace, name string) (Account, error) {
	accounts := c.Client.CoreV1().ServiceAccounts(namespace)
	_, err := accounts.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return Account{}, err
	}
	token, err := accounts.CreateToken(ctx, name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return Account{}, err
	}
	return Account{Namespace: namespace, Name: name, Config: c.configFor(token.Status.Token)}, nil
}

// Grant gives an account rights in a namespace, or everywhere if that is empty, and returns once they hold.
func (c *Cluster) Grant(ctx context.Context, account Account, namespace string, rules ...rbacv1.PolicyRule) error {
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{GenerateName: account.Name + "-"}, Rules: rules}
	role, err := c.Client.RbacV1().ClusterRoles().Create(ctx, role, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	return c.GrantRole(ctx, account, namespace, role.Name)
}

// GrantRole is Grant for the rules of a ClusterRole, such as "view", which is empty on a bare control plane.
func (c *Cluster) GrantRole(ctx context.Context, account Account, namespace, clusterRole string) error {
	rbac := c.Client.RbacV1()
	role, err := rbac.ClusterRoles().Get(ctx, clusterRole, metav1.GetOptions{})
	if err != nil {
		return err
	}
	meta := metav1.ObjectMeta{GenerateName: account.Name + "-"}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name}}
	ref := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: clusterRole}
	if namespace == "" {
		binding := &rbacv1.ClusterRoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: ref}
		_, err = rbac.ClusterRoleBindings().Create(ctx, binding, metav1.CreateOptions{})
	} else {
		binding := &rbacv1.RoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: ref}
		_, err = rbac.RoleBindings(namespace).Create(ctx, binding, metav1.CreateOptions{})
	}
	if err != nil {
		return err
	}
	for _, rule := range role.Rules {
		if err := c.awaitRule(ctx, account, namespace, rule); err != nil {
			return err
		}
	}
	return nil
}

// awaitRule is needed because the authorizer reads roles from a cache.
func (c *Cluster) awaitRule(ctx context.Context, account Account, namespace string, rule rbacv1.PolicyRule) error {
	if len(rule.Resources) == 0 {
		return nil
	}
	access := &authorizationv1.ResourceAttributes{
		Namespace: namespace, Verb: rule.Verbs[0], Group: rule.APIGroups[0], Resource: rule.Resources[0],
	}
	if len(rule.ResourceNames) > 0 {
		access.Name = rule.ResourceNames[0]
	}
	review := &authorizationv1.SubjectAccessReview{
		Spec: authorizationv1.SubjectAccessReviewSpec{User: account.User(), ResourceAttributes: access},
	}
	return c.group.await(ctx, "the rights of "+account.User(), func(ctx context.Context) error {
		answer, err := c.Client.AuthorizationV1().SubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
		if err == nil && !answer.Status.Allowed {
			return fmt.Errorf("may not %s %s", access.Verb, access.Resource)
		}
		return err
	})
}

// Requests returns what the API server has received from MeasuredUser or an Account's User, each as "verb URI".
func (c *Cluster) Requests(user string) ([]string, error) {
	log, err := os.ReadFile(c.path(auditLogFile))
	if err != nil {
		return nil, err
	}
	var requests []string
	for line := range bytes.Lines(log[:bytes.LastIndexByte(log, '\n')+1]) { // the last line may be half written
		var event struct {
			Verb       string                    `json:"verb"`
			RequestURI string                    `json:"requestURI"`
			User       authenticationv1.UserInfo `json:"user"`
		}
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("reading the audit log: %w", err)
		}
		if event.User.Username == user {
			requests = append(requests, event.Verb+" "+event.RequestURI)
		}
	}
	return requests, nil
}
