# NetApp Trident Protect, and Astra Control before it. A schedule records only its last run.
- apiVersion: protect.trident.netapp.io/v1
  kind: Schedule
  noStatus: true
- apiVersion: astra.netapp.io/v1
  kind: Schedule
  noStatus: true
