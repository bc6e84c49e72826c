# The phase is about Rook's own work; Ceph reports its health apart.
- apiVersion: ceph.rook.io/v1
  kind: CephCluster
  checked: v1.20.6
  current: |-
    status.?phase.orValue(status.?state.orValue('')) in ['Ready', 'Connected', 'Created'] &&
    status.ceph.health == 'HEALTH_OK'
  message: |-
    'Rook is ' + status.?phase.orValue(status.state) + ' and Ceph is ' + status.ceph.health +
    status.ceph.?details.orValue({}).map(key, '; ' + status.ceph.details[key].message).first().orValue('')
