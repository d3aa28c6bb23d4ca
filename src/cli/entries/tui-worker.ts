// Started by the TUI, never by the user.
void import('../../ui/worker/serve.ts').then(({ serveRequests }) => serveRequests(process.argv[3]));
