from corecruxctl.main import main

main()
