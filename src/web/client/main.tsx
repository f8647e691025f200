import { render } from 'preact';
import { App } from './app.tsx';
import { listen } from './live.ts';
import { loadStored } from './stored.ts';

listen();
const show = () => render(<App />, document.body);
loadStored().then(show, show);
