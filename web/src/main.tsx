import { render } from "preact";

render(<h1>sqlattest</h1>, document.body);
