package status

import (
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
)

func secret(s *corev1.Secret, _ Options) Verdict {
	if s.Type != corev1.SecretTypeServiceAccountToken {
		return exists("exists")
	}
	if len(s.Data[corev1.ServiceAccountTokenKey]) == 0 {
		return waiting(reason.NoToken, "waiting for its service-account token")
	}
	return current(reason.Ready, "has its service-account token")
}

func signingRequest(r *certificatesv1.CertificateSigningRequest, _ Options) Verdict {
	verdict := waiting(reason.Pending, "waiting for approval")
	for _, c := range r.Status.Conditions {
		if c.Status != corev1.ConditionTrue {
			continue
		}
		switch c.Type {
		case certificatesv1.CertificateDenied:
			return failed(c.Reason, text.Join("denied", c.Message))
		case certificatesv1.CertificateFailed:
			return failed(c.Reason, text.Join("not signed", c.Message))
		case certificatesv1.CertificateApproved:
			verdict.Message = "approved, waiting for its signer"
		}
	}
	if len(r.Status.Certificate) > 0 {
		return current(reason.Ready, "issued")
	}
	return verdict
}
