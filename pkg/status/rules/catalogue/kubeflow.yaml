- apiVersion: kubeflow.org/v1
  kinds: [PyTorchJob, TFJob, MPIJob, XGBoostJob, PaddleJob, JAXJob]
  failed: status.conditions.exists(c, c.type == 'Failed' && c.status == 'True')
  current: status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')
