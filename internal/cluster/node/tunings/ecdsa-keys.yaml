# kubeadm makes some fifteen keys. An RSA key takes a tenth of a second or more
# to find, and an ECDSA key no time. kind picks the API version by the node's.
apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
featureGates:
  PublicKeysECDSA: true
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
encryptionAlgorithm: ECDSA-P256
