apiVersion: apps/v1
kind: Deployment
metadata: {name: stuck, annotations: {kwait/skip: "true"}}
