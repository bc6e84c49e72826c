apiVersion: v1
kind: ConfigMap
metadata: {name: values}
data: {values.yaml: "tag: $TAG"}
