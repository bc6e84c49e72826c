- apiVersion: metallb.io/v1beta1
  kinds: [IPAddressPool, L2Advertisement, BGPAdvertisement, BGPPeer, BFDProfile, Community]
  noStatus: true
