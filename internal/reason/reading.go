package reason

// Reading is InProgress only until kwait has read something more, such as the object's /scale or its pods. It says
// nothing of the object, so the output for people leaves it out.
const Reading = "Reading"
