- apiVersion: metallb.io/v1beta1
  kinds: [IPAddressPool, L2Advertisement, BGPAdvertisement, BGPPeer, BFDProfile, Community]
  checked: v0.16.1
  noStatus: true
