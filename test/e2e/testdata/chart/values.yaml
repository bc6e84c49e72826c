# tag is the Deployment's image tag, and so its simulated behaviour.
tag: "1"
password: first-password
# annotations are those of the Deployment's pods.
annotations: {}
# A hook Job is made if it has events.
hook: {events: "", tag: "1", deletePolicy: before-hook-creation, annotations: {}}
# configMaps is a number of further objects.
configMaps: 0
